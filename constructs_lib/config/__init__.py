"""The typed configuration, and loading it from YAML. Nothing here imports jsii."""
