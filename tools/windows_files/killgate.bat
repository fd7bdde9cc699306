@echo off
rem The killgate command, with the Python that is beside this file.
setlocal
set "PATH=%~dp0python;%~dp0python\Library\bin;%PATH%"
"%~dp0python\python.exe" -I -m killgate %*
exit /b %errorlevel%
