version: 1
name: Total an order
files: { ~/.task/start.txt: ./_start/calc-order-total.txt }
before:
  - use: _prepare.yaml
  - open: { command: [soffice, ~/work/order.ods], window: order.ods }
steps:
  - agent: >-
      In ~/work/order.ods, which is open, fill the Line total column with formulas that multiply each row's quantity
      by its unit price. Put a formula for the sum of the line totals in E9. Change nothing else, and save the file.
  - expect:
      command:
        - ~/.task/check
        - Each line total is right, and the order is as it was
        - |
          values('order.ods', 'Order', 'E2:E8', [51, 184.5, 48, 35, 46.5, 58.5, 33.6])
          kept('order.ods', 'Order', 'A1:D40')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - The line totals are formulas
        - |
          formulas('order.ods', 'Order', 'E2:E8')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - E9 is a formula that gives the sum
        - |
          values('order.ods', 'Order', 'E9', [457.1])
          formulas('order.ods', 'Order', 'E9')
      timeoutMs: 3000
