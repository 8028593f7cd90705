apiVersion: v2
name: eksmith-manifest
description: Applies the one object in the value "manifest"
# The suffix is the start of the template's SHA-256, so that Helm sees a changed template.
version: 1.0.0-sha03909353
