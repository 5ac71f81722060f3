# Install Shroudcam for this user, or remove it. install.cmd and uninstall.cmd run this.
param([switch]$Remove)
$ErrorActionPreference = 'Stop'

$source = (Resolve-Path -LiteralPath "$PSScriptRoot\..\..").Path
$place = "$env:LOCALAPPDATA\Programs\Shroudcam"
$python = "$place\venv\Scripts\python.exe"
$shortcut = "$([Environment]::GetFolderPath('Programs'))\Shroudcam.lnk"

function Invoke-Checked {
    $program, $rest = $args
    & $program @rest
    if ($LASTEXITCODE) { throw "Set-up stopped, because this failed: $args" }
}

function Test-Agreement($question) {
    if ($env:CI) { return $false }
    return (Read-Host "$question [y/N]") -match '^y'
}

# Windows cannot replace or delete the files of a running program.
if (Get-Process | Where-Object { $_.Path -and $_.Path.StartsWith($place, 'OrdinalIgnoreCase') }) {
    throw 'Shroudcam is running. Quit it, and try again.'
}

if ($Remove) {
    if (Test-Path -LiteralPath $python) { & $python -m shroudcam autostart off | Out-Null }
    $gone = @($shortcut, $place)
    if (Test-Agreement 'Also erase your profiles, what you taught, and the models?') {
        $gone += "$env:LOCALAPPDATA\shroudcam"
    }
    $gone | Where-Object { Test-Path -LiteralPath $_ } | ForEach-Object { Remove-Item -LiteralPath $_ -Recurse -Force }
    Write-Host 'Shroudcam has been removed.'
    exit 0
}

$uv = (Get-Command uv -ErrorAction SilentlyContinue).Source
if (-not $uv) {
    $uv = "$place\uv\uv.exe"
    if (-not (Test-Path -LiteralPath $uv)) {
        Write-Host 'Fetching uv, which brings Python.'
        $env:UV_UNMANAGED_INSTALL = "$place\uv"
        Invoke-Checked powershell -NoProfile -ExecutionPolicy Bypass -Command 'irm https://astral.sh/uv/install.ps1 | iex'
    }
}
Write-Host "Installing Shroudcam in $place. This takes a few minutes."
$env:UV_PYTHON_INSTALL_DIR = "$place\python"
$pythonVersion = (Get-Content -LiteralPath "$source\.python-version" -Raw).Trim()
# x86-64 on ARM too, where pyvirtualcam has no wheel.
Invoke-Checked $uv venv --no-project --clear --python "cpython-$pythonVersion-windows-x86_64-none" "$place\venv"
Invoke-Checked $uv pip install --no-cache --python $python $source
Invoke-Checked $python "$source\bootstrap\check_imports.py"
Invoke-Checked $python "$source\packaging\make_icon.py" "$place\shroudcam.ico"

$link = (New-Object -ComObject WScript.Shell).CreateShortcut($shortcut)
$link.TargetPath = "$place\venv\Scripts\pythonw.exe"
$link.Arguments = '-m shroudcam'
$link.WorkingDirectory = $place
$link.IconLocation = "$place\shroudcam.ico"
$link.Description = 'A privacy filter between your webcam and the call'
$link.Save()

if (Test-Agreement 'Start Shroudcam at login, with the camera off?') {
    Invoke-Checked $python -m shroudcam autostart on
}
if (-not (Test-Path 'HKLM:\SOFTWARE\OBS Studio')) {
    Write-Host "Shroudcam sends its picture through OBS Studio's virtual camera. OBS need not be running."
    if (Test-Agreement 'Install OBS Studio now?') { Invoke-Checked winget install --exact --id OBSProject.OBSStudio }
}
Write-Host 'Done. Open Shroudcam from the Start menu.'
