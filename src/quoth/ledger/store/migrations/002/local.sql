-- A chore's failure is filed under its name, and no longer under its import path.
DELETE FROM local WHERE name >= 'failure:quoth.' AND name < 'failure:quoth/';
