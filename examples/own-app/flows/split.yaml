version: 1
name: Split a bill
needs: { the image that ../Dockerfile builds: [which, split-bill] }
steps:
  - open: [split-bill]
  - fill: { label: Total, value: "84.60" }
  - fill: { label: People, value: "0" }
  - click: { role: button, name: Split }
  - expect: { text: Enter a total and at least one person }
  - fill: { label: People, value: "4" }
  - click: { role: button, name: Split }
  - expect: { text: Each pays 21.15 }
