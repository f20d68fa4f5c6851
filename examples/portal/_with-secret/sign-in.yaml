# It needs a secret, so the _ of its folder keeps it out of a run of all examples. With the portal's seed:
#   PORTAL_SEED=GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ deskhand test sign-in.yaml
version: 1
name: Sign in with a one-time code
needs: { the default image or Firefox: [which, firefox-esr] }
secrets: [PORTAL_SEED]
files: { ~/serve.mjs: ../serve.mjs }
keep: [~/portal.log]
steps:
  - open: { command: [node, ~/serve.mjs, sign-in], window: Portal }
  - fill: { label: User, value: purchasing }
  - fill: { label: Code, value: { totp: PORTAL_SEED } }
  - click: { role: button, name: Sign in }
  - expect: { role: heading, name: "Welcome, purchasing" }
