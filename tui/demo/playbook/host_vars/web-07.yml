compression: gzipp  # the typo that fails this host
