self-hosted-runner:
  labels: [hedgehog-rig]
