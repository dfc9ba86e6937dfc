# Build the image from the Dockerfile. The secret rngc-s3 holds AWS_ACCESS_KEY_ID,
# AWS_SECRET_ACCESS_KEY and, for a store other than Amazon's, AWS_ENDPOINT_URL.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: rngc
spec:
  schedule: "17 3 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # With Kubernetes' back-off, the last retries come after a dead pod's lock has cleared.
      backoffLimit: 5
      activeDeadlineSeconds: 14400
      podFailurePolicy:
        rules:
          - action: FailJob # Bad input or settings, which no retry cures.
            onExitCodes: { operator: In, values: [2] }
      template:
        spec:
          restartPolicy: Never
          # A Service named rngc would add RNGC_* variables, which are unknown settings.
          enableServiceLinks: false
          automountServiceAccountToken: false
          securityContext: { runAsNonRoot: true }
          containers:
            - name: night
              image: registry.example/rngc:latest
              args: [night.sh, "s3://BUCKET/rngc"]
              env:
                - { name: RNGC_LOG_FORMAT, value: json }
              envFrom:
                - secretRef: { name: rngc-s3 }
              resources:
                requests: { cpu: "2", memory: 4Gi }
                limits: { cpu: "2", memory: 4Gi }
