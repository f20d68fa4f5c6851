steps:
  - activate: inventory.ods
  - click: { role: cell, name: C2 }
  - type: "19\n71\n124\n12\n58\n115\n155\n51\n102\n0\n40\n90\n64\n29\n97\n133\n188\n5\n121\n88\n"
  - key: ctrl+s
