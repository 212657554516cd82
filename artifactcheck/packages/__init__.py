"""Source maps, the npm packages that they show in a build, and those packages as they are installed."""
