@echo off
rem Opens the set-up page. The checks are kept in the folder "checks" beside this file.
title killgate
if not exist "%~dp0python\python.exe" (
  echo Extract the whole zip first: right-click it, and choose Extract All.
  pause
  exit /b 2
)
if not exist "%~dp0checks" mkdir "%~dp0checks"
call "%~dp0killgate.bat" ui "%~dp0checks" %*
if errorlevel 1 pause
