version: 1
name: Enter a stock count from a note
files: { ~/.task/start.txt: ./_start/cross-stock-count.txt }
before:
  - use: _prepare.yaml
  - open: { command: [soffice, ~/work/inventory.ods], window: inventory.ods }
  - open: [mousepad, ~/work/count.txt]
steps:
  - agent: >-
      The note ~/work/count.txt has today's stock count. Enter it in the On hand column of ~/work/inventory.ods. Both
      are open. Where a code was counted twice, the later count stands. Parts that were not counted keep their figure.
      Change nothing else, and save the file.
  - expect:
      command:
        - ~/.task/check
        - W-101 to W-107 are right
        - |
          values('inventory.ods', 'Inventory', 'C2:C8', [19, 71, 124, 12, 58, 115, 155])
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - W-108 to W-114 are right
        - |
          values('inventory.ods', 'Inventory', 'C9:C15', [51, 102, 0, 40, 90, 64, 29])
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - W-115 to W-120 are right, and the rest is as it was
        - |
          values('inventory.ods', 'Inventory', 'C16:C21', [97, 133, 188, 5, 121, 88])
          kept('inventory.ods', 'Inventory', 'A1:B40')
          intact('count.txt')
      timeoutMs: 3000
