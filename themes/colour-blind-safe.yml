# Blue for good and orange for bad: no meaning rests on red against green.
dark: true
colours:
  background: "#12151c"
  surface: "#1b2029"
  selection: "#283246"
  border: "#39414f"
  text: "#d9dee8"
  muted: "#8d97a9"
  faint: "#4d5666"
  accent: "#b9c8ff"
  ok: "#56b4e9"
  changed: "#f0e442"
  failed: "#ff8a3d"
  unreachable: "#e9a9cc"
  running: "#ffffff"
  waiting: "#c4a7ff"
  added: "#56b4e9"
  removed: "#ff8a3d"
