apiVersion: v2
name: ingress-warden-grant
description: What an EKS cluster grants ingress-warden.
version: 0.3.0
kubeVersion: ">=1.30.0-0"
