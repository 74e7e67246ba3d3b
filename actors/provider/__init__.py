"""The provider's account: its connections, who gets how many, and the requests that they serve."""
