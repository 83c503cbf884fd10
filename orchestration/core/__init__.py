"""Settings, the site, errors and times: what every other layer may use."""
