"""What a process keeps running beside HTTP: jobs, logs, streams and the gallery's replica."""
