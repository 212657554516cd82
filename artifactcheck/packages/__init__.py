"""Source maps, and the npm packages that they show in a build."""
