"""Runs a policy on a build: build-first, the scan, origins, waivers and control builds."""
