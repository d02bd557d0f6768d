proflint_checker(budget)
