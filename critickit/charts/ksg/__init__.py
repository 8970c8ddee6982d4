"""The KSG panel's charts. They hold no data: named datasets and signals fill them."""
