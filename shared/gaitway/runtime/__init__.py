"""Runs services in a process: their jobs, their logs, their streams and the gallery's replica."""
