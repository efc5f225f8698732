"""The five front doors: a path in, a result out. Each is a name of the package itself."""
