"""From overrides and YAML to a list of points. Only this package knows Hydra."""
