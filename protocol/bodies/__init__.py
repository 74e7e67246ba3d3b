"""Article bodies: BODY replies to bytes, and bytes to what they tell about an upload."""
