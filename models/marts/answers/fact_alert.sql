select 'a' as alert_key, 'k' as kind, 1 as usd_at_stake, 'm' as message, 'a' as action, 1 as rank where false
