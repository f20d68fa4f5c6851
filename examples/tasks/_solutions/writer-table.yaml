steps:
  - key: ctrl+End
  - key: Enter
  - key: ctrl+F12
  - fill: { label: Columns, value: "3" }
  - fill: { label: Rows, value: "4" }
  - click: { role: button, name: Insert }
  - type: "Depot\tOpens\tCloses\tAirport\t05:00\t22:30\tHarbour\t06:45\t18:15\tRiverside\t07:30\t16:00"
  - key: ctrl+s
