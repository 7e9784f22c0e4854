"""--host: run the same hpcinstall on a login node. All but `far` runs on the laptop, which may be Windows."""
