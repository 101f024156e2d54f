#Requires -Version 5.1
#Requires -RunAsAdministrator
<#
.SYNOPSIS
Installs or upgrades the Kinect agent, which then comes back after a failure or a reboot.

.DESCRIPTION
Run it from a copy of the repository. It asks for the camera's key, which so never appears on a
command line or in a history.

.PARAMETER CaFile
The site's certificate authority, in PEM form.

.PARAMETER User
Runs the agent in this user's desktop session, and only while they are signed in. Without it the
agent runs as Local Service, from boot.

.PARAMETER Python
64-bit Python 3.11 or later, installed for all users.

.EXAMPLE
.\install.ps1 -Url https://gaitway.example -Camera lobby -CaFile .\site-ca.crt
#>
param(
    [Parameter(Mandatory)] [ValidatePattern('^https://')] [string] $Url,
    [Parameter(Mandatory)] [ValidatePattern('^[A-Za-z0-9_-]{1,64}$')] [string] $Camera,
    [string] $CaFile,
    [switch] $Masks,
    [string] $User,
    [string] $Python = 'python'
)
$ErrorActionPreference = 'Stop'

$taskName = 'Gaitway capture'
$repository = Split-Path (Split-Path $PSScriptRoot)
# Not ProgramData, where any user could have made the folder first and would own it.
$folder = Join-Path $env:ProgramFiles 'Gaitway'
$private = Join-Path $folder 'private'
$logs = Join-Path $folder 'logs'
$buffer = Join-Path $folder 'buffer'
$venv = Join-Path $folder 'venv'
$report = Join-Path $logs 'check.log'
$settingsFile = Join-Path $private 'settings.json'

function Invoke-Program([string] $Program, [string[]] $Arguments) {
    & $Program @Arguments
    if ($LASTEXITCODE -ne 0) { throw "$Program failed with exit code $LASTEXITCODE." }
}

function Assert-Python {
    $prefix = Invoke-Program $Python @('-c', 'import sys; print(sys.base_prefix)')
    if ($prefix -like '*\Users\*' -or $prefix -like '*\WindowsApps\*') {
        throw "The Python in $prefix is one user's. Install it for all users, or pass -Python."
    }
}

function Read-Key {
    $typed = Read-Host "Key of camera $Camera (Enter keeps the one installed)" -AsSecureString
    $key = [Net.NetworkCredential]::new('', $typed).Password.Trim()
    if ($key) { return $key }
    if (-not (Test-Path -LiteralPath $settingsFile)) { throw 'No key is installed yet.' }
    (Get-Content -LiteralPath $settingsFile -Raw | ConvertFrom-Json).environment.GAITWAY_KEY
}

function New-ClosedFolder([string] $Path, [string] $AgentRights) {
    # SYSTEM, Administrators and Local Service by number, since their names are translated.
    $agent = if ($User) { $User } else { '*S-1-5-19' }
    $grants = '*S-1-5-18:(OI)(CI)F', '*S-1-5-32-544:(OI)(CI)F', "${agent}:(OI)(CI)$AgentRights"
    New-Item $Path -ItemType Directory -Force | Out-Null
    Invoke-Program icacls (@($Path, '/inheritance:r', '/grant:r') + $grants) | Out-Null
}

function Install-Program {
    Invoke-Program $Python @('-m', 'venv', $venv)
    $constraints = Join-Path $repository 'constraints.txt'
    $install = '-m', 'pip', 'install', '--constraint', $constraints, $repository
    Invoke-Program (Join-Path $venv 'Scripts\python.exe') $install
    Copy-Item -LiteralPath (Join-Path $PSScriptRoot 'run_agent.py') $folder
}

function New-BufferFolder {
    # Made anew like the settings, with copies of the frames that are still to be delivered.
    $old = "$buffer.old"
    if ((Test-Path -LiteralPath $buffer) -and -not (Test-Path -LiteralPath $old)) {
        Move-Item -LiteralPath $buffer $old
    }
    New-ClosedFolder $buffer 'M'
    if (Test-Path -LiteralPath $old) {
        Get-ChildItem -LiteralPath $old -File | Copy-Item -Destination $buffer
        Remove-Item -LiteralPath $old -Recurse
    }
}

function Save-Settings([string] $Key, [string] $Authority) {
    # Made anew, so that the account of an earlier installation keeps no access.
    if (Test-Path -LiteralPath $private) { Remove-Item -LiteralPath $private -Recurse }
    New-ClosedFolder $private 'RX'
    $environment = @{ GAITWAY_URL = $Url; GAITWAY_KEY = $Key; GAITWAY_BUFFER_DIR = $buffer }
    if ($Authority) {
        $environment.GAITWAY_CA_FILE = Join-Path $private 'site-ca.crt'
        [IO.File]::WriteAllText($environment.GAITWAY_CA_FILE, $Authority)
    }
    $options = @("--camera=$Camera", '--kinect') + @(if ($Masks) { '--masks' })
    $settings = @{ version = 1; environment = $environment; options = $options }
    [IO.File]::WriteAllText($settingsFile, (ConvertTo-Json $settings))
}

function Register-Agent {
    $action = New-ScheduledTaskAction -Execute (Join-Path $venv 'Scripts\pythonw.exe') `
        -Argument '-I run_agent.py' -WorkingDirectory $folder
    if ($User) {
        $principal = New-ScheduledTaskPrincipal -UserId $User -LogonType Interactive
        $atStart = New-ScheduledTaskTrigger -AtLogOn -User $User
    } else {
        $principal = New-ScheduledTaskPrincipal -UserId 'S-1-5-19' -LogonType ServiceAccount
        $atStart = New-ScheduledTaskTrigger -AtStartup
    }
    # This starts the agent again however it ended, and is ignored while it runs.
    $eachMinute = New-ScheduledTaskTrigger -Once -At (Get-Date) `
        -RepetitionInterval (New-TimeSpan -Minutes 1)
    # By default a task is stopped after three days, and runs below normal priority.
    $settings = New-ScheduledTaskSettingsSet -MultipleInstances IgnoreNew -StartWhenAvailable `
        -ExecutionTimeLimit ([TimeSpan]::Zero) -Priority 4 `
        -AllowStartIfOnBatteries -DontStopIfGoingOnBatteries
    Register-ScheduledTask -TaskName $taskName -Action $action -Principal $principal `
        -Trigger $atStart, $eachMinute -Settings $settings -Force | Out-Null
}

function Show-Check {
    Write-Host 'Checking the camera. Walk towards it now.'
    foreach ($second in 1..90) {
        if (Test-Path -LiteralPath $report) { return Get-Content -LiteralPath $report -Encoding UTF8 }
        Start-Sleep -Seconds 1
    }
    throw "The agent has not started. Look at the task '$taskName' and in $logs."
}

Assert-Python
$authority = if ($CaFile) { Get-Content -LiteralPath $CaFile -Raw }
$key = Read-Key

$installed = Get-ScheduledTask -TaskName $taskName -ErrorAction SilentlyContinue
if ($installed) {
    Disable-ScheduledTask -TaskName $taskName | Out-Null
    Stop-ScheduledTask -TaskName $taskName
}
try {
    Install-Program
    New-ClosedFolder $logs 'M'
    New-BufferFolder
    Save-Settings $key $authority
} catch {
    # A failed upgrade must not leave the camera off.
    if ($installed) { Enable-ScheduledTask -TaskName $taskName | Out-Null }
    throw
}
# Finding no report, the agent checks the camera first, under the account that it runs as.
if (Test-Path -LiteralPath $report) { Remove-Item -LiteralPath $report }
Register-Agent
Start-ScheduledTask -TaskName $taskName
Show-Check
