add_pytest(scripts)
