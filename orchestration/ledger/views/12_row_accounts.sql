{{ accounts("row_accounts") }}
