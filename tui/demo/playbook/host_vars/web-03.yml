mirror: old.packages.example.org  # retired, so the download is rescued
