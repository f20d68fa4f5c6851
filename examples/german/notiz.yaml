# deskhand test examples/german --locale de_DE --timezone Europe/Berlin
version: 1
name: Save a note on a German desktop
needs:
  --locale de_DE: [sh, -c, test $LANG = de_DE.UTF-8]
  --timezone Europe/Berlin: [sh, -c, test $TZ = Europe/Berlin]
steps:
  - expect: { command: [date, --date=2026-03-01T12:00Z, +%A %H:%M], contains: Sonntag 13:00 }
  - open: [mousepad]
  - fill: { role: textbox, value: "Grüße aus Köln: 1.234,50 €" }
  - menu: [Datei, Speichern unter]
  - fill: { label: Name, window: Speichern unter, value: Grüße.txt }
  - click: { role: button, name: Speichern, window: Speichern unter }
  - expect: { file: ~/Grüße.txt, equals: "Grüße aus Köln: 1.234,50 €" }
