"""The project round a build: finding the build, its framework, its sources and its git checkout."""
