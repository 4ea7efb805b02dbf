"""The helpers: processes that run the jobs of the domains they serve."""
