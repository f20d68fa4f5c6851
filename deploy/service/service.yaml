# Callers use http://calls.deskhand.svc:8080, which leads only to pods that are ready.
apiVersion: v1
kind: Service
metadata:
  name: calls
spec:
  selector: { deskhand-role: service }
  ports: [{ name: http, port: 8080 }]
