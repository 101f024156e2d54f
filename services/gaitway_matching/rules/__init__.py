"""Rules: their routes, when they fire, and the job that raises their alerts."""
