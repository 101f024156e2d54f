#Requires -Version 5.1
#Requires -RunAsAdministrator
<#
.SYNOPSIS
Removes the agent with its key, its logs and any frames that it has not delivered.
Revoke the camera's key on the server as well.
#>
$ErrorActionPreference = 'Stop'

$taskName = 'Gaitway capture'
if (Get-ScheduledTask -TaskName $taskName -ErrorAction SilentlyContinue) {
    Disable-ScheduledTask -TaskName $taskName | Out-Null
    Stop-ScheduledTask -TaskName $taskName
    Unregister-ScheduledTask -TaskName $taskName -Confirm:$false
    # Windows keeps a program's files locked until it has ended.
    Start-Sleep -Seconds 2
}
Remove-Item -LiteralPath (Join-Path $env:ProgramFiles 'Gaitway') -Recurse -Force
