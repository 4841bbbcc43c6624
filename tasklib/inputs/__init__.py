"""All that a caller may pass as a picture or as audio, brought to the few forms that a host opens."""
