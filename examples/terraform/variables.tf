variable "cluster_name" {
  description = "The EKS cluster. It is also the id of its parameter."
  type        = string
}

variable "warden_role_arn" {
  description = "The RoleArn that the warden's stack prints."
  type        = string
}

variable "settings" {
  description = "The keys of the cluster's parameter; see docs/configuration.md. name, region, roleArn and externalId are filled in."
  type        = any
  default     = {}
}

variable "read_only" {
  description = "Grant no write. Then set status.mode to observe too."
  type        = bool
  default     = false
}

variable "heal" {
  description = "The controllers' Deployments that the warden may restart, each as namespace/name."
  type        = set(string)
  default     = []

  validation {
    condition     = alltrue([for id in var.heal : can(regex("^[a-z0-9-]+/[a-z0-9.-]+$", id))])
    error_message = "Write each Deployment as namespace/name."
  }
}

variable "member_role_name" {
  description = "Set it for a cluster in another account: the name of the role to make there. Each cluster needs a name of its own."
  type        = string
  default     = null
}

variable "external_id" {
  description = "What the member role asks for when it is assumed."
  type        = string
  default     = null
}

variable "parameter_prefix" {
  description = "The warden's parameterPrefix."
  type        = string
  default     = "/ingress-warden"
}
