"""Installs other versions of an engine's library in the cache: releases, commits and checkouts."""
