# IntegerSort on three pods, one PE in each. The placeholder is too short to be accepted as a secret, so apply it with:
#   sed "s/CHANGE-ME/$(openssl rand -hex 32)/" job.yaml | kubectl apply -f -
apiVersion: v1
kind: Secret
metadata:
  name: sort
stringData:
  secret: CHANGE-ME
---
# A headless Service gives each pod a name: the Job's name, its index, a dot, and the subdomain.
apiVersion: v1
kind: Service
metadata:
  name: sort
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    job-name: sort
---
apiVersion: batch/v1
kind: Job
metadata:
  name: sort
spec:
  # Each pod gets its PE's number in JOB_COMPLETION_INDEX. These two counts and MCA_pmi_tcp_size must be equal.
  completionMode: Indexed
  completions: 3
  parallelism: 3
  # A PE cannot rejoin a running job, so one pod's failure is the Job's.
  backoffLimit: 0
  template:
    spec:
      subdomain: sort
      restartPolicy: Never
      containers:
        - name: pe
          image: jmca-example
          imagePullPolicy: IfNotPresent
          args: ["/srv/jmca/examples/IntegerSort.java", "W"]
          env:
            - name: MCA_pmi_tcp_address
              value: "sort-0.sort:7300"
            - name: MCA_pmi_tcp_size
              value: "3"
            - name: MCA_pmi_tcp_secret_file
              value: "/run/jmca/secret"
          volumeMounts:
            - name: secret
              mountPath: /run/jmca
              readOnly: true
      volumes:
        - name: secret
          secret:
            secretName: sort
