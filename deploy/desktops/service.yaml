# Gives each desktop a name: desktop-0.desktops.deskhand.svc, and so on.
apiVersion: v1
kind: Service
metadata:
  name: desktops
spec:
  clusterIP: None
  selector: { deskhand-role: desktop }
  ports: [{ name: http, port: 8080 }]
