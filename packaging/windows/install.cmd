@echo off
rem Double-click to install Shroudcam for this user.
powershell -NoProfile -ExecutionPolicy Bypass -File "%~dp0setup.ps1"
set status=%errorlevel%
if not defined CI pause
exit /b %status%
