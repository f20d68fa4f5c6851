# deskhand test examples/calculator.yaml
version: 1
name: Multiply in the calculator
steps:
  - open: [galculator]
  - click: { role: button, name: "7" }
  - click: { role: button, name: "*" }
  - click: { role: button, name: "6" }
  - click: { role: button, name: "=" }
  - expect: { role: textbox, window: galculator, value: "42" }
