@echo off
rem Double-click to uninstall Shroudcam for this user.
powershell -NoProfile -ExecutionPolicy Bypass -File "%~dp0setup.ps1" -Remove
set status=%errorlevel%
if not defined CI pause
exit /b %status%
