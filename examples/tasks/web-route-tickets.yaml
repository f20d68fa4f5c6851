version: 1
name: Route support tickets
files: { ~/.task/start.txt: ./_start/web-route-tickets.txt }
before:
  - use: _prepare.yaml
  - open: { command: [~/.task/browse], window: Tickets }
steps:
  - agent: >-
      The site that is open in Firefox lists eight support tickets, and the rules for routing them. Read each ticket,
      and route it by those rules.
  - expect:
      command:
        - ~/.task/check
        - The tickets for Billing are routed
        - |
          last = {form['ticket']: form for form in received('/route')}
          has(last.get('311', {}), ticket='311', team='Billing', urgent='on')
          has(last.get('316', {}), ticket='316', team='Billing', urgent=None)
          has(last.get('318', {}), ticket='318', team='Billing', urgent='on')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - The tickets for Shipping are routed
        - |
          last = {form['ticket']: form for form in received('/route')}
          has(last.get('312', {}), ticket='312', team='Shipping', urgent=None)
          has(last.get('315', {}), ticket='315', team='Shipping', urgent='on')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - The tickets for Accounts are routed
        - |
          last = {form['ticket']: form for form in received('/route')}
          has(last.get('313', {}), ticket='313', team='Accounts', urgent='on')
          has(last.get('317', {}), ticket='317', team='Accounts', urgent=None)
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - All are routed but the withdrawn one
        - |
          seen = sorted({form['ticket'] for form in received('/route')})
          same(seen, ['311', '312', '313', '315', '316', '317', '318'], 'the list')
      timeoutMs: 3000
