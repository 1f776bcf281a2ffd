"""Every compiled loop. They are here for speed: no reader of the papers needs to open them."""
