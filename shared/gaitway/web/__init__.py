"""What the HTTP services share: the app, jobs, keys, problems, paging and uploads."""
