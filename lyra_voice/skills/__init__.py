"""What Lyra can do. A skill only plans; the mind decides whether the plan is carried out."""
