# Runs a script of deploy/windows with Windows' own commands replaced by ones that write down
# how they were called.
param([string] $Script, [string] $Options)
$ErrorActionPreference = 'Stop'

function Write-Call([string] $Name, $Arguments) {
    "$Name $Arguments" | Add-Content (Join-Path $env:ProgramFiles 'calls.txt')
}
$names = 'New-ScheduledTaskAction', 'New-ScheduledTaskPrincipal', 'New-ScheduledTaskTrigger',
    'New-ScheduledTaskSettingsSet', 'Register-ScheduledTask', 'Unregister-ScheduledTask',
    'Stop-ScheduledTask', 'Disable-ScheduledTask', 'Enable-ScheduledTask'
foreach ($name in $names) { Set-Item "function:$name" "Write-Call $name `$args" }

$folder = Join-Path $env:ProgramFiles 'Gaitway'
function Get-ScheduledTask { Test-Path $folder }
function Start-ScheduledTask { 'the report' | Set-Content (Join-Path $folder 'logs/check.log') }
function Start-Sleep { }
function Read-Host { ConvertTo-SecureString " $env:TYPED" -AsPlainText }
function icacls {
    Write-Call icacls "$args holding $(@(Get-ChildItem $args[0]).Count)"
    $global:LASTEXITCODE = 0
}

$named = ConvertFrom-Json $Options -AsHashtable
& $Script @named
