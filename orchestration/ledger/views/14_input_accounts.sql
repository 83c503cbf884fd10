{{ accounts("input_accounts") }}
