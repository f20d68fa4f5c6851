version: 1
name: Download statements and file them
files: { ~/.task/start.txt: ./_start/cross-file-statements.txt }
before:
  - use: _prepare.yaml
  - open: [pcmanfm, ~/work]
  - open: { command: [~/.task/browse], window: Statements }
steps:
  - agent: >-
      From the site that is open in Firefox, download the valid April statement of each account. Downloads arrive in
      ~/work. File them in ~/work/bank, named in the same way as the statements that are there already. Leave no other
      new file in either folder.
  - expect:
      command:
        - ~/.task/check
        - The current account has its corrected statement
        - |
          wanted = ['Statement st-9012', 'Current account, April', 'Closing balance: 444.00']
          same(work.lines('bank/current-april.txt'), wanted, 'the file')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - The savings account has its statement
        - |
          wanted = ['Statement st-9017', 'Savings account, April', 'Closing balance: 629.00']
          same(work.lines('bank/savings-april.txt'), wanted, 'the file')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - Nothing else was added or lost
        - |
          wanted = ['current-april.txt', 'current-march.txt', 'savings-april.txt', 'savings-march.txt']
          same(work.names('bank'), wanted, 'the list of bank')
          same(work.names(), ['bank'], 'the list of ~/work')
          intact('bank/current-march.txt')
          intact('bank/savings-march.txt')
      timeoutMs: 3000
