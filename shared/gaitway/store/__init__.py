"""Tables and queries, a module for each area. The request or job commits; a query never does."""
