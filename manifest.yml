display_information:
  name: Todo
  description: Keeps your todos and reminds you, in plain English.
  background_color: "#1f4e5f"
features:
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  bot_user:
    display_name: Todo
    always_online: true
  slash_commands:
    - command: /todo
      description: Add or manage your todos
      usage_hint: call the bank friday at 3
      should_escape: true
  shortcuts:
    - name: Add as a todo
      type: message
      callback_id: capture
      description: Make a todo that links back to this message
    - name: New todo
      type: global
      callback_id: new_todo
      description: Open a form for a new todo
oauth_config:
  scopes:
    bot:
      - app_mentions:read
      - channels:history
      - channels:read
      - chat:write
      - commands
      - files:read
      - files:write
      - groups:history
      - groups:read
      - im:history
      - im:write
      - mpim:history
      - mpim:read
      - reactions:read
      - users:read
settings:
  event_subscriptions:
    bot_events:
      - app_home_opened
      - app_mention
      - channel_archive
      - channel_deleted
      - channel_id_changed
      - channel_left
      - group_archive
      - group_deleted
      - group_left
      - member_joined_channel
      - member_left_channel
      - message.channels
      - message.groups
      - message.im
      - message.mpim
      - reaction_added
      - user_change
  interactivity:
    is_enabled: true
  org_deploy_enabled: false
  socket_mode_enabled: true
  token_rotation_enabled: false
